// Command nothing is the floor that the gate's speed is measured against.
package main

func main() {}
