<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support\Model;

/** A backed enum to bind. */
enum Suit: string
{
    case Hearts = 'hearts';
}
