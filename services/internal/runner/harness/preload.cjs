// Loaded into every node process. In Jest, Vitest and Mocha it adds the flags
// that write a report and keep the run going after a failure.
'use strict';
const path = require('path');

const report = path.join(__dirname, '..', 'reports', `js-${process.pid}`);
const adapters = {
  jest: { add: ['--json', `--outputFile=${report}`, '--bail=0', '--watchAll=false'], drop: /^(--bail|-b|--json|--outputFile|--watch|--watchAll)(=|$)/ },
  vitest: { add: ['--run', '--reporter=default', '--reporter=json', `--outputFile.json=${report}`, '--bail=0'], drop: /^(--bail|--run|--watch|--outputFile(\.json)?)(=|$)/ },
  mocha: { add: ['--reporter', path.join(__dirname, 'mocha-reporter.cjs'), '--no-bail'], drop: /^(--bail|-b|--reporter|-R)(=|$)/ },
};
const program = /node_modules\/.*\/_?(jest|vitest|mocha)(\.[cm]?js)?$/.exec(process.argv[1] || '');

function isValueOf(flag, arg) {
  return /^(--reporter|-R|--outputFile(\.json)?)$/.test(flag) || (/^(--bail|-b)$/.test(flag) && /^\d+$/.test(arg));
}

// A runner's own workers, and runners that a test starts, are left alone.
if (program && !process.env.AGENTLOOP_REPORTING) {
  process.env.AGENTLOOP_REPORTING = 'yes';
  const { add, drop } = adapters[program[1]];
  const given = process.argv.splice(2);
  const kept = given.filter((arg, i) => !drop.test(arg) && !(i > 0 && drop.test(given[i - 1]) && isValueOf(given[i - 1], arg)));
  kept.splice(kept.includes('--') ? kept.indexOf('--') : kept.length, 0, ...add);
  process.argv.push(...kept);
}
