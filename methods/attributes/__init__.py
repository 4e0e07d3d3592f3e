"""Methods that predict gender, age or region."""
