openapi: 3.1.0
info:
  title: entitag REST API
  description: Tags for texts. A client that was written for Annif's REST API can use it unchanged.
  version: set when served
servers: [{url: /v1}]
security: [{}, {bearer: []}, {password: []}]
paths:
  /:
    get:
      summary: The service's name and version
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Service"}}}}
        default: &refusal {$ref: "#/components/responses/Refusal"}
  /vocabs:
    get:
      summary: Each project's vocabulary
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {type: object, properties: {vocabs: {type: array, items: {$ref: "#/components/schemas/Vocabulary"}}}}
        default: *refusal
  /projects:
    get:
      summary: All projects
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema: {type: object, properties: {projects: {type: array, items: {$ref: "#/components/schemas/Project"}}}}
        default: *refusal
  /projects/{project_id}:
    parameters: &project
      - {name: project_id, in: path, required: true, description: The model file's stem, schema: {type: string}}
    get:
      summary: One project
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Project"}}}}
        default: *refusal
  /projects/{project_id}/suggest:
    parameters: *project
    post:
      summary: Tags for one text
      requestBody:
        required: true
        content: {application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/SuggestForm"}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Results"}}}}
        "413": &too_large {description: The body is over 20 MB, content: {text/plain: {schema: {type: string}}}}
        default: *refusal
  /projects/{project_id}/suggest-batch:
    parameters: *project
    post:
      summary: Tags for up to 32 texts
      parameters:
        - name: limit
          in: query
          schema: &limit {type: integer, minimum: 0, maximum: 2147483647, default: 10, description: The most tags for a text}
        - name: threshold
          in: query
          schema: &threshold {type: number, minimum: 0, maximum: 1, default: 0, description: The lowest probability}
        - name: language
          in: query
          schema: &language {type: string, description: "The labels' language, which is one of the vocabulary's"}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}}
      responses:
        "200":
          description: Done, in the documents' order
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Results"}}}}
        "413": *too_large
        default: *refusal
  /projects/{project_id}/learn:
    parameters: *project
    post:
      summary: Learn from texts with all their true tags
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Documents"}}}}
      responses:
        "204": {description: "They are on the disk, and the model is being fitted again"}
        "413": *too_large
        default: *refusal
  /detect-language:
    post:
      summary: The share of a text's words that each language has
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/LanguageQuestion"}}}}
      responses:
        "200":
          description: The languages, best first. Null stands for words that none has
          content:
            application/json:
              schema:
                type: object
                properties:
                  results:
                    type: array
                    items: {type: object, properties: {language: {type: [string, "null"]}, score: {type: number}}}
        "413": *too_large
        default: *refusal
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    password: {type: http, scheme: basic, description: "The token as the password, with any user name"}
  responses:
    Refusal:
      description: 400 for a wrong request, 401 without the token, 403 where it is not allowed, 404 for no such project, 503 when busy
      content:
        application/problem+json:
          schema:
            type: object
            required: [title, status, detail]
            properties: {type: {type: string}, title: {type: string}, status: {type: integer}, detail: {type: string}}
  schemas:
    Service: {type: object, required: [title, version], properties: {title: {type: string}, version: {type: string}}}
    Vocabulary:
      type: object
      properties:
        vocab_id: {type: string}
        languages: {type: array, items: {type: string}}
        size: {type: integer}
        loaded: {type: boolean}
    Project:
      type: object
      required: [project_id, name, language, backend]
      properties:
        project_id: {type: string}
        name: {type: string}
        language: {type: string}
        backend: {type: object, properties: {backend_id: {const: entitag}}}
        vocab: {$ref: "#/components/schemas/Vocabulary"}
        vocab_language: {type: string}
        is_trained: {type: boolean}
        modification_time: {type: string, format: date-time}
        metadata_fields: {type: array, items: {type: string}, description: The fields of a document's metadata that the model reads}
    Options: {type: object, properties: {limit: *limit, threshold: *threshold, language: *language}}
    SuggestForm:
      type: object
      description: A text, fields of metadata such as metadata_title, or both
      maxProperties: 100
      if: {propertyNames: {not: {pattern: "^metadata_"}}}
      then: {required: [text]}
      properties:
        text: &text {type: string, maxLength: 1000000}
        metadata_title: {type: string, description: Any other field of metadata is sent in the same way}
        limit: *limit
        threshold: *threshold
        language: *language
    Batch:
      type: object
      required: [documents]
      properties:
        documents:
          type: array
          maxItems: 32
          items:
            type: object
            description: A text, metadata, or both
            if: {not: {required: [metadata]}}
            then: {required: [text]}
            properties:
              text: *text
              document_id: {type: string}
              metadata: &metadata
                type: object
                description: A title, an abstract and the like are read before the text, with a line break after each
                maxProperties: 100
                additionalProperties: {type: string}
    Documents:
      type: array
      items:
        type: object
        description: A document is skipped if it lacks its subjects, or has neither a text nor metadata that is read as text
        properties:
          text: *text
          metadata: *metadata
          subjects:
            type: array
            maxItems: 1000
            items: {type: object, required: [uri], properties: {uri: {type: string}, label: {type: string}}}
    LanguageQuestion:
      type: object
      required: [text, languages]
      properties:
        text: *text
        languages: {type: array, minItems: 1, maxItems: 5, items: {type: string, minLength: 2, maxLength: 3}}
    Results:
      type: object
      required: [results]
      properties:
        document_id: {type: [string, "null"], description: Only in a batch}
        results:
          type: array
          items:
            type: object
            required: [uri, label, score, passes_threshold, evidence]
            properties:
              uri: {type: string, description: "The entity's own, its name if that is a URI, or urn:entitag: and its name"}
              label: {type: string}
              notation: {type: [string, "null"]}
              score: {type: number, minimum: 0, maximum: 1, description: The probability that the tag is right}
              passes_threshold: {type: boolean, description: Whether the score reaches the threshold that the model chose when it was fitted}
              evidence:
                type: object
                properties:
                  matches:
                    type: array
                    description: Where the text names the entity, counted in code points. Metadata that is read as text counts too, and comes first
                    items: {type: object, properties: {text: {type: string}, start: {type: integer}, end: {type: integer}}}
                  similar:
                    type: array
                    description: The most similar training entries with this tag
                    items: {type: object, properties: {id: {type: string}, similarity: {type: number}}}
                  unlike: {const: true, description: The text looks unlike the training entries}
