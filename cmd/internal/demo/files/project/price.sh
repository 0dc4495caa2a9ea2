# total CENTS PERCENT prints a price after a discount.
total() {
  echo $(($1 - $1 / 100 * $2))
}
