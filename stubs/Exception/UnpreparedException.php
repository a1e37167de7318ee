<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** A node kept forgetting a prepared statement. */
class UnpreparedException extends ValidationException {}
