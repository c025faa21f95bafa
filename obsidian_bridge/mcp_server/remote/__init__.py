"""`serve`: the tools over Streamable HTTP, behind tokens and OAuth."""
