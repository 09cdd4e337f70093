"""The operations of AFS, written once against a protocol of stages."""
