export * from '@cadastre/core/json';
