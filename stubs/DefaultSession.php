<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * A cheap handle with a keyspace of its own, on connections that may be shared. A `USE` moves only this handle.
 *
 * @phpstan-import-type Options from ExecutionOptions
 */
final class DefaultSession implements Session
{
    /**
     * Runs a statement and waits for its first page.
     *
     * @param string|Statement $statement
     * @param ExecutionOptions|Options|null $options
     * @param string|\UnitEnum|null $profile the same as the `execution_profile` option
     * @return Rows
     * @throws Exception
     */
    public function execute($statement, $options = null, $profile = null) {}

    /**
     * Sends a statement and returns at once, except for a `USE`. The request goes on whether or not the future is
     * kept.
     *
     * @param string|Statement $statement
     * @param ExecutionOptions|Options|null $options
     * @param string|\UnitEnum|null $profile the same as the `execution_profile` option
     * @return FutureRows
     * @throws Exception\InvalidArgumentException if the arguments do not fit a prepared statement
     */
    public function executeAsync($statement, $options = null, $profile = null) {}

    /**
     * Prepares a statement in the session's keyspace. One that has been prepared before costs no round trip.
     *
     * @param string $cql
     * @param ExecutionOptions|Options|null $options
     * @return PreparedStatement
     * @throws Exception
     */
    public function prepare($cql, $options = null) {}

    /**
     * Starts to prepare a statement.
     *
     * @param string $cql
     * @param ExecutionOptions|Options|null $options
     * @return FuturePreparedStatement
     */
    public function prepareAsync($cql, $options = null) {}

    /**
     * Waits for the requests under way and closes the connections. A persistent session only waits for the writes,
     * and stays open.
     *
     * @param int|float|null $timeout seconds to wait; null waits until the request's own deadline
     * @return void
     */
    public function close($timeout = null) {}

    /**
     * Starts to close the session.
     *
     * @return Future<null>
     */
    public function closeAsync() {}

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
    public function metrics() {}

    /**
     * A snapshot of the schema. It is read from the server on first use, and again after a change.
     *
     * @return DefaultSchema
     */
    public function schema() {}

    /**
     * Runs one statement for each list of arguments, many at a time and in any order, and returns when all have ended.
     *
     * @template K
     * @param string|SimpleStatement|PreparedStatement $statement
     * @param iterable<K, array<array-key, mixed>> $argumentLists read no faster than it is needed
     * @param ExecutionOptions|Options|null $options for each execution
     * @param int<1, 2048> $concurrency how many are under way at most
     * @param (callable(int, int): mixed)|null $onProgress told how many have succeeded and how many have failed
     * @param (callable(K, \Throwable): mixed)|null $onFailure without it, a failure stops the input
     * @param (callable(K, Rows): mixed)|null $onResult
     * @return int how many succeeded
     * @throws Exception\BulkException after a failure, if there is no `$onFailure`
     */
    public function executeMany(
        $statement,
        $argumentLists,
        $options = null,
        $concurrency = 256,
        $onProgress = null,
        $onFailure = null,
        $onResult = null,
    ) {}

    /**
     * Reads a table in parallel, each token range from one of its replicas. Every row comes once, in no set order.
     *
     * @param string $table `table` or `keyspace.table`, as the schema spells them and without quotes
     * @param list<string>|null $columns null for all
     * @param ExecutionOptions|Options|null $options for each page
     * @param array<array{start: int|numeric-string, end: int|numeric-string, ...}>|null $ranges null for the whole ring
     * @param int<1, 256> $concurrency how many pages are fetched at once
     * @return RowStream
     * @throws Exception
     */
    public function scan($table, $columns = null, $options = null, $ranges = null, $concurrency = 8) {}

    /**
     * Ranges that cover the ring once, for processes to share a `scan()`. Each has the tokens above `start`, up to and
     * including `end`.
     *
     * @param string $table as for `scan()`
     * @param int<1, 65536> $atLeast
     * @return list<array{start: int, end: int, replicas: list<string>}>
     * @throws Exception
     */
    public function tokenRanges($table, $atLeast = 1) {}
}
