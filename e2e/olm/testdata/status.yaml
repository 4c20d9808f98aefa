# Two releases whose witness has a status.
- subresources: {status: {}}
  schema: {openAPIV3Schema: {type: object, properties: {status: {type: object, properties: {phase: {type: string, enum: [Ready, Lost]}}}}}}
- subresources: {status: {}}
  schema: {openAPIV3Schema: {type: object, properties: {status: {type: object, properties: {phase: {type: string, enum: [Ready]}}}}}}
