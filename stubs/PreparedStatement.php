<?php

declare(strict_types=1);

namespace Cassandra;

/** A statement whose markers have known types. It works on any session, in the keyspace that it was prepared in. */
final class PreparedStatement implements Statement
{
    /** Use `Session::prepare()`. */
    private function __construct() {}
}
