package dev.spanline.source.lineage;

/**
 * The settings that all tasks of an epoch agree on. When they change, task 0 starts a new epoch.
 *
 * @param stream the change stream's full name
 * @param snapshotRequest names the snapshot that the settings ask for; empty if they ask for none
 */
public record EpochSettings(String stream, int tasks, String snapshotRequest) {}
