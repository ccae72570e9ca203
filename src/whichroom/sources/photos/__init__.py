"""Still pictures, from files, folders, bytes and arrays."""
