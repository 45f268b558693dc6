"""What HPTD's speed is measured against: its published passes, and the machine's own rate."""
