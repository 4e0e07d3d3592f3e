"""What the torch methods share: the device, the training loop and layers."""
