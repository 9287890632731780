"""Whether a picture survives another method, setting or preparation."""
