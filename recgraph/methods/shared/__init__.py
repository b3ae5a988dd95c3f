"""What the methods are built from: base classes, parameters, SPECs, neighbours and steps."""
