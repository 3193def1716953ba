"""Facts about the model as a whole."""

from dataclasses import dataclass

from writers import metadata_schema_py_generated as schema


@dataclass(eq=False)
class GeneralMd:
    """Free text for people. No runtime acts on it."""

    name: str | None = None
    version: str | None = None
    description: str | None = None
    author: str | None = None
    licenses: str | None = None

    def create_metadata(self) -> schema.ModelMetadataT:
        return schema.ModelMetadataT(
            name=self.name,
            version=self.version,
            description=self.description,
            author=self.author,
            license=self.licenses,
        )
