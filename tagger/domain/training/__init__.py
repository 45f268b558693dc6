"""What a training is asked for, and what is measured of its model."""
