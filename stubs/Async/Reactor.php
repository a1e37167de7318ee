<?php

declare(strict_types=1);

namespace Cassandra\Async;

use Cassandra\Future;

/** One stream for any number of futures, for an event loop to watch. It starts empty in each PHP request. */
final class Reactor
{
    private function __construct() {}

    /**
     * The stream, which is readable for as long as `poll()` has something to take.
     *
     * @return resource
     */
    public static function resource() {}

    /**
     * Keeps a future until it has ended and `poll()` has taken it.
     *
     * @template F of Future
     * @param F $future
     * @param (callable(F): mixed)|null $onComplete
     * @return void
     */
    public static function add($future, $onComplete = null) {}

    /**
     * Takes the futures that have ended, without waiting. It calls the callbacks, and returns the futures that have none.
     *
     * @param positive-int|null $max how many to take at most
     * @return list<Future<mixed>>
     */
    public static function poll($max = null) {}

    /**
     * How many futures have been added and not yet taken.
     *
     * @return int
     */
    public static function pending() {}
}
