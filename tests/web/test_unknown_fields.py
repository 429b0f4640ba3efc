def test_no_json_body_takes_an_unknown_field(sqlite_server):
    description = sqlite_server.admin.api("GET", "/openapi.json")
    schemas, seen = description["components"]["schemas"], {}

    def visit(part):
        if isinstance(part, dict) and (name := part.get("$ref", "").rpartition("/")[2]) and name not in seen:
            seen[name] = schemas[name]
            visit(seen[name])
        for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
            visit(inner)

    for methods in description["paths"].values():
        for operation in methods.values():
            visit(operation.get("requestBody", {}).get("content", {}).get("application/json"))

    assert {"NewUser", "Ticks", "DatasetChange", "Selection"} <= seen.keys()
    assert [name for name, one in seen.items() if "properties" in one and one.get("additionalProperties", True)] == []
    reply = sqlite_server.admin.post("/api/v1/users", json={"name": "Ada", "admin": True})
    assert (reply.status_code, reply.json()["detail"]) == (422, "“admin” is not a known field.")


def test_an_upload_takes_no_unknown_field(sqlite_server):
    reply = sqlite_server.admin.post("/api/v1/datasets", files={"file": ("a.csv", b"a\n1\n")}, data={"name": "Stock"})
    assert (reply.status_code, reply.json()["detail"]) == (422, "“name” is not a known field.")
