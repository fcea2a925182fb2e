"""The benchmark. `./dev bench --help` says how to run it."""
