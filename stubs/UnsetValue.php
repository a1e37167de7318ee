<?php

declare(strict_types=1);

namespace Cassandra;

/** What `Cassandra::unset()` gives: the argument that leaves its cell as it is. */
final class UnsetValue {}
