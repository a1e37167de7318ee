<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * The rows of many pages, which can be read once and in constant memory. Its keys count up from 0. Any step can wait
 * for a page, and throw what its request failed with.
 *
 * @implements \Iterator<int, mixed>
 */
final class RowStream implements \Iterator
{
    private function __construct() {}

    /** The row, or null past the end. */
    public function current(): mixed {}

    /** @return int|null */
    public function key(): mixed {}

    /** Whether there is another row. After an exception, it asks for the page again. */
    public function valid(): bool {}

    /** Moves on. */
    public function next(): void {}

    /** Moves to the first row. Reading it again, once past it, throws a `LogicException`. */
    public function rewind(): void {}
}
