"""Tables in, one immutable Dataset out."""
