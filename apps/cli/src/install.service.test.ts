import { tempFolder } from '@cadastre/testing';
import { copyCheckout } from '@cadastre/testing/checkout';
import { expectUsable } from '@cadastre/testing/usable';
import { test } from 'vitest';

// A fresh clone and its tarball are tested in tutorial.service.test.ts, which follows the README in one.
test('it installs from a git URL', async () => {
  await expectUsable(`git+file://${await copyCheckout(tempFolder())}`);
});
