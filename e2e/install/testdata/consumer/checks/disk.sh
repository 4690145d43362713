#!/bin/sh
echo "the disk is $STATE"
[ "$STATE" = empty ]
