// This stands for a miscompile: it does not print what wrong.out holds.
package main

func main() { println(41) }
