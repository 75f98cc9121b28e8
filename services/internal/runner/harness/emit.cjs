// Writes one event of a report, at once, so that a hang loses nothing.
'use strict';
const { appendFileSync } = require('fs');
const path = require('path');

const report = path.join(__dirname, '..', 'reports', `js-${process.pid}`);

module.exports = (kind, fields) => appendFileSync(report, `${JSON.stringify({ agentloop: kind, ...fields })}\n`);
