// The last step of the build: the JSON Schema of *.flowtest.yaml, from the description that the reader itself uses.
const { writeFileSync } = require('node:fs');
const path = require('node:path');
const { FLOW_TEST_SCHEMA } = require('../dist/flowtest/read');

writeFileSync(path.join(__dirname, '../dist/flowtest.schema.json'), JSON.stringify(FLOW_TEST_SCHEMA));
