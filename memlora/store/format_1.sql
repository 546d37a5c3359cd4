-- The records as first released. Never edit this file: add a migration.

CREATE TABLE "cursors" (
    "transcript" TEXT NOT NULL PRIMARY KEY,
    "path" TEXT NOT NULL,
    "position" TEXT NOT NULL,
    "last_message" TEXT,
    "skipped" INTEGER NOT NULL,
    "cleared" INTEGER NOT NULL
);
CREATE INDEX "cursors_path" ON "cursors" ("path");

CREATE TABLE "edits" (
    "prompt" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "session" TEXT NOT NULL,
    "at" INTEGER NOT NULL,
    PRIMARY KEY ("prompt", "path")
);
CREATE INDEX "edits_path" ON "edits" ("path");
CREATE INDEX "edits_at" ON "edits" ("at");

CREATE TABLE "events" (
    "seq" INTEGER NOT NULL PRIMARY KEY,
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "device" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "clock" INTEGER NOT NULL,
    "at" INTEGER NOT NULL,
    "data" TEXT NOT NULL,
    "text" TEXT,
    "digest" TEXT
);
CREATE UNIQUE INDEX "events_id" ON "events" ("id");
CREATE INDEX "events_subject" ON "events" ("subject");
CREATE INDEX "events_clock" ON "events" ("clock");

CREATE TABLE "jobs" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "task" TEXT NOT NULL,
    "argument" TEXT NOT NULL,
    "priority" INTEGER NOT NULL,
    "state" TEXT NOT NULL,
    "again" INTEGER NOT NULL,
    "attempt" INTEGER NOT NULL,
    "failures" INTEGER NOT NULL,
    "due" INTEGER NOT NULL,
    "updated" INTEGER NOT NULL,
    "error" TEXT
);
CREATE UNIQUE INDEX "jobs_task_argument" ON "jobs" ("task", "argument");
CREATE INDEX "jobs_state_priority" ON "jobs" ("state", "priority");

CREATE TABLE "messages" (
    "seq" INTEGER NOT NULL PRIMARY KEY,
    "id" TEXT NOT NULL,
    "session" TEXT NOT NULL,
    "client" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "form" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "at" INTEGER NOT NULL,
    "previous" TEXT,
    "prompt" TEXT
);
CREATE UNIQUE INDEX "messages_id" ON "messages" ("id");
CREATE INDEX "messages_session" ON "messages" ("session");

CREATE TABLE "meta" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "value" TEXT NOT NULL
);

CREATE TABLE "roots" (
    "path" TEXT NOT NULL PRIMARY KEY
);
