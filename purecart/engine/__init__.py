"""Arrays in, arrays out. The only code that is compiled, threaded or mutable."""
