"""The bundled studies. A module or package here needs no registering."""
