# kubectl prefers v1, which lacks the field that the upgrade takes out of v1beta1.
- versions:
    - {name: v1beta1, storage: true, fields: {size: {type: integer}, valve: {type: string}}}
    - &prefers {name: v1, fields: {size: {type: integer}}}
- versions:
    - {name: v1beta1, storage: true, fields: {size: {type: integer}}}
    - *prefers
