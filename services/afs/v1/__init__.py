"""Generated from protos/afs/v1 by `make stubs`."""
