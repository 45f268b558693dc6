"""What every part of the model computes with: devices, cores, and the taxonomy as arrays."""
