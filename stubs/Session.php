<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * Runs statements.
 *
 * @phpstan-import-type Options from ExecutionOptions
 */
interface Session
{
    /**
     * Runs a statement and waits for its first page.
     *
     * @param string|Statement $statement
     * @param ExecutionOptions|Options|null $options
     * @return Rows
     * @throws Exception
     */
    public function execute($statement, $options = null);

    /**
     * Sends a statement and returns at once, except for a `USE`. The request goes on whether or not the future is
     * kept.
     *
     * @param string|Statement $statement
     * @param ExecutionOptions|Options|null $options
     * @return Future<Rows>
     * @throws Exception\InvalidArgumentException if the arguments do not fit a prepared statement
     */
    public function executeAsync($statement, $options = null);

    /**
     * Prepares a statement in the session's keyspace. One that has been prepared before costs no round trip.
     *
     * @param string $cql
     * @param ExecutionOptions|Options|null $options
     * @return PreparedStatement
     * @throws Exception
     */
    public function prepare($cql, $options = null);

    /**
     * Starts to prepare a statement.
     *
     * @param string $cql
     * @param ExecutionOptions|Options|null $options
     * @return Future<PreparedStatement>
     */
    public function prepareAsync($cql, $options = null);

    /**
     * Waits for the requests under way and closes the connections. A persistent session only waits for the writes,
     * and stays open.
     *
     * @param int|float|null $timeout seconds to wait; null waits until the request's own deadline
     * @return void
     */
    public function close($timeout = null);

    /**
     * Starts to close the session.
     *
     * @return Future<null>
     */
    public function closeAsync();

    /**
     * Figures since the cluster was connected, shared by the sessions that share its connections. Times are in
     * microseconds, and rates per second.
     *
     * @return array{
     *     stats: array{
     *         total_connections: int, available_connections: int,
     *         exceeded_pending_requests_water_mark: int, exceeded_write_bytes_water_mark: int
     *     },
     *     requests: array{
     *         min: int, max: int, mean: int, stddev: int, median: int, p75: int, p95: int, p98: int, p99: int, p999: int,
     *         mean_rate: float, m1_rate: float, m5_rate: float, m15_rate: float
     *     },
     *     errors: array{connection_timeouts: int, pending_request_timeouts: int, request_timeouts: int}
     * }
     */
    public function metrics();

    /**
     * A snapshot of the schema. It is read from the server on first use, and again after a change.
     *
     * @return Schema
     */
    public function schema();
}
