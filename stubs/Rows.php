<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * One page of a result. A row is an array keyed by column name, or an object of the `row_class` option's class.
 * `foreach` covers this page only, and `stream()` all of them.
 *
 * @implements \Iterator<int, mixed>
 * @implements \ArrayAccess<int, mixed>
 */
final class Rows implements \Countable, \Iterator, \ArrayAccess
{
    /** @throws Exception\LogicException always: rows come from a session */
    public function __construct() {}

    /** The number of rows in this page. */
    public function count(): int {}

    /** The row at the cursor; null once `valid()` is false. */
    public function current(): mixed {}

    /** @return int the position, while `valid()` */
    public function key(): mixed {}

    /** Whether the cursor is on a row. */
    public function valid(): bool {}

    /** Moves the cursor on. */
    public function next(): void {}

    /** Moves the cursor to the first row. */
    public function rewind(): void {}

    /** @param int $offset */
    public function offsetExists($offset): bool {}

    /**
     * @param int $offset
     * @return mixed null past the end
     */
    public function offsetGet($offset): mixed {}

    /**
     * @param mixed $offset
     * @param mixed $value
     * @throws Exception\DomainException always
     */
    public function offsetSet($offset, $value): void {}

    /**
     * @param mixed $offset
     * @throws Exception\DomainException always
     */
    public function offsetUnset($offset): void {}

    /**
     * The first row, wherever the cursor is.
     *
     * @return mixed null if the page is empty
     */
    public function first() {}

    /**
     * Whether the server said that no page follows. The last page can be empty, and so can others.
     *
     * @return bool
     */
    public function isLastPage() {}

    /**
     * The server's bytes for the `paging_state_token` option, which resume after this page in any process.
     *
     * @return string|null null on the last page
     */
    public function pagingStateToken() {}

    /**
     * Waits for the next page, which is fetched only once.
     *
     * @param int|float|null $timeout seconds to wait; null waits until the request's own deadline
     * @return Rows|null null after the last page
     */
    public function nextPage($timeout = null) {}

    /**
     * Starts to fetch the next page.
     *
     * @return FutureRows|FutureValue
     */
    public function nextPageAsync() {}

    /**
     * The node that answered, as `address:port`.
     *
     * @return string|null
     */
    public function coordinator() {}

    /**
     * What the server warned of, such as a large batch or many tombstones.
     *
     * @return list<string>
     */
    public function warnings() {}

    /**
     * With the `tracing` option, the key of the trace in `system_traces`.
     *
     * @return Uuid|null
     */
    public function traceId() {}

    /**
     * What a custom query handler on the server sent along.
     *
     * @return array<string, string|null>
     */
    public function customPayload() {}

    /**
     * The rows of this page and of all later ones, for one `foreach`. The next page is fetched meanwhile.
     *
     * @param int|float|null $timeout seconds to wait for each page; null waits until its request's own deadline
     * @return RowStream
     */
    public function stream($timeout = null) {}

    /**
     * Text for the `page_token` option, which resumes after this page in any process. It needs no escaping in a URL.
     *
     * @return string|null null on the last page
     */
    public function nextPageToken() {}

    /**
     * False if this is the answer to a conditional write whose condition did not hold.
     *
     * @return bool
     */
    public function wasApplied() {}

    /**
     * The type of each column by its name, also when there are no rows.
     *
     * @return array<array-key, Type>
     */
    public function columns() {}
}
