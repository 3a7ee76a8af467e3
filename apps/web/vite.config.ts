import { resolve } from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  // Relative, so that the app works under any path.
  base: './',
  logLevel: 'warn',
  plugins: [react()],
  resolve: { alias: { 'node:crypto': resolve(import.meta.dirname, 'src/data/md5.ts') } },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    assetsDir: 'static',
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    license: { fileName: 'static/THIRD-PARTY-LICENSES.txt' },
  },
  server: { proxy: { '/api': process.env.CADASTRE_SERVER ?? 'http://127.0.0.1:8080' } },
});
