"""The gateway and the three stages as Ray Serve deployments."""
