expect "10% off 1000" "$(total 1000 10)" 900
