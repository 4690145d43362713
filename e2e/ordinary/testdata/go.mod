module example.com/ordinary

go 1.27.0
