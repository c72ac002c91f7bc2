export const INDEX_NAME = /^[a-z0-9][a-z0-9_-]{0,79}$/;
