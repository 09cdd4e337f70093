"""Photos as files: decoding, encoding, colour and marks."""
