"""Print the JSON Schema of `params.yaml`. `make schema` saves it for editors."""

import json

from sentorder.pipeline.settings import Settings

if __name__ == "__main__":
    print(json.dumps(Settings.model_json_schema(), indent=2))
