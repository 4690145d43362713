#!/bin/sh
grep hello greeting.txt || {
  echo "the greeting is wrong"
  exit 1
}
