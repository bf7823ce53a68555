"""The bundled studies. A module here needs no registering."""
