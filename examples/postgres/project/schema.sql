CREATE TABLE releases (
    project text NOT NULL,
    version text NOT NULL,
    PRIMARY KEY (project, version)
);
