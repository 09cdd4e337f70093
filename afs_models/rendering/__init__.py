"""Turns codes into aligned frames: by the generator alone, or by HiRes."""
