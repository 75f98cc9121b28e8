// Reports Mocha's tests to agentloop.
'use strict';
const emit = require('./emit.cjs');

module.exports = function report(runner) {
  let hookFailed = false;
  const describe = (test) => ({ suite: test.file, file: test.file, name: test.titlePath().join(' > ') });
  runner.on('test', (test) => emit('running', describe(test)));
  runner.on('pass', (test) => emit('passed', describe(test)));
  runner.on('pending', (test) => emit('skipped', describe(test)));
  runner.on('fail', (runnable, error) => {
    // A hook has no result when it works, so its failure goes to the test that it kept from running.
    hookFailed = hookFailed || runnable.type === 'hook';
    const test = (runnable.type === 'hook' && runnable.ctx && runnable.ctx.currentTest) || runnable;
    const output = String((error && error.stack) || error);
    const line = Number.parseInt(output.split(`${test.file}:`)[1], 10) || 0;
    emit('failed', { ...describe(test), line, output });
    console.log(`FAIL ${test.fullTitle()}\n${output}`);
  });
  runner.on('end', () => hookFailed || emit('finished'));
};
