"""Everything in AFS that works without Ray, gRPC or an object store."""
