# Merged into the generated OpenAPI file.
info:
  title: agentloop
  version: v1
  description: Loops, their events, cases and artifacts. 64-bit integers are strings. Percent-encode a loop's ID and a case's file, slashes too.
securityDefinitions:
  token: {type: apiKey, in: header, name: Authorization, description: "Bearer TOKEN. A server run with --no-auth needs none."}
security:
  - token: []
parameters:
  namespace: {name: namespace, in: path, required: true, type: string}
  sha256: {name: sha256, in: path, required: true, type: string, pattern: "^[0-9a-f]{64}$"}
  labels: {name: labels, in: query, description: Each as KEY=VALUE., type: array, items: {type: string}, collectionFormat: multi}
responses:
  Error:
    description: Any error.
    headers:
      Retry-After: {type: integer, description: "With status 429, the seconds to wait."}
    schema:
      type: object
      required: [error]
      properties:
        error: {$ref: "#/definitions/Error"}
definitions:
  Error:
    type: object
    required: [code, message]
    properties:
      code: {type: string, description: "The gRPC code, such as INVALID_ARGUMENT."}
      message: {type: string}
      field: {type: string, description: "The request's field that is at fault, if one is."}
paths:
  /v1/namespaces/{namespace}/events:
    get: &stream
      produces: [application/x-ndjson, application/json]
      responses:
        "200":
          description: One such object to a line. A stream that breaks may end in one with an error.
          schema:
            properties:
              error: {$ref: "#/definitions/Error"}
  /v1/namespaces/{namespace}/loops/{id}/watch:
    get: *stream
  /v1/namespaces/{namespace}/loops/{id}/files/{path}:
    get:
      operationId: DownloadFile
      summary: DownloadFile returns the bytes of one file that GetFiles lists.
      produces: [application/octet-stream, application/json]
      parameters:
        - $ref: "#/parameters/namespace"
        - {name: id, in: path, required: true, type: string}
        - {name: path, in: path, required: true, type: string, description: Its slashes need no encoding.}
        - {name: stage, in: query, type: string, description: Empty for the verified change of a completed loop.}
      responses:
        "200": {description: The file., schema: {type: file}}
  /v1/namespaces/{namespace}/artifacts/{sha256}:
    put:
      operationId: UploadArtifact
      summary: UploadArtifact stores the body, which must have this SHA-256 and a Content-Length.
      consumes: [application/octet-stream]
      parameters:
        - $ref: "#/parameters/namespace"
        - $ref: "#/parameters/sha256"
        - {name: content, in: body, required: true, schema: {type: string, format: binary}}
      responses:
        "200": {description: It is stored., schema: {$ref: "#/definitions/Blob"}}
    get:
      operationId: DownloadArtifact
      summary: DownloadArtifact returns an artifact's bytes. A blob that rides inline is not stored.
      produces: [application/octet-stream, application/json]
      parameters:
        - $ref: "#/parameters/namespace"
        - $ref: "#/parameters/sha256"
        - {name: offset, in: query, type: integer, format: int64, minimum: 0, description: "Bytes to skip, to continue a broken download."}
      responses:
        "200": {description: The artifact., schema: {type: file}}
    head:
      operationId: HasArtifact
      summary: HasArtifact answers 200 or 404.
      parameters:
        - $ref: "#/parameters/namespace"
        - $ref: "#/parameters/sha256"
      responses:
        "200": {description: It is stored.}
        "404": {description: It is not.}
