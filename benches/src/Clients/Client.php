<?php

declare(strict_types=1);

namespace Cassandra\Benches\Clients;

/**
 * A client under measurement. Each method runs a whole loop in the client's own API, so that no
 * adapter call is timed with each request.
 */
interface Client
{
    public function prepare(string $cql): mixed;

    /**
     * Runs the statement once for each list of arguments, one after the other.
     *
     * @param list<list<mixed>> $calls
     * @return int the sum of Read::user() over the rows that came back
     */
    public function execute(mixed $statement, array $calls): int;

    /** As execute(), but sends every request before it waits for the first answer. */
    public function executeAsync(mixed $statement, array $calls): int;

    /** Runs a write for each list of arguments, in the fastest way that the client has. */
    public function load(mixed $statement, array $calls): void;

    /**
     * As execute(), for CQL strings.
     *
     * @param list<string> $queries
     */
    public function query(array $queries): int;

    /** Fetches one page of rows. */
    public function page(mixed $statement): iterable;

    /** @return iterable<iterable> the pages of a result, each fetched when the one before has been read */
    public function pages(mixed $statement, int $pageSize): iterable;

    /** Sends one unlogged batch, with the statement once for each list of arguments. */
    public function batch(mixed $statement, array $calls): void;

    /** Opens a connection of its own and closes it. */
    public function connectAndClose(): void;
}
