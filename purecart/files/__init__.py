"""Files in, as people save them. `reading` is the way in; the rest are its steps."""
