module headway/shim

go 1.22
