"""Find the wind-turbine blade in drone inspection photos."""
